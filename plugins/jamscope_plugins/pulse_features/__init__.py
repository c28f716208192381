"""What the transforms and inspectors of pulse lists share."""
