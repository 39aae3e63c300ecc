"""The parts of run_stress.py. Each module has a `run`, which records what it finds in a `Trial`."""
