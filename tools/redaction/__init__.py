"""What `score_secrets.py` tries."""
