"""What people and programs are given: terminal tables, CSV, SigMF annotations and HTML."""
