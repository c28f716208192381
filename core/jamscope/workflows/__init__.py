"""The jobs that users run besides recognising: simulate, train, evaluate, bench and so on."""
