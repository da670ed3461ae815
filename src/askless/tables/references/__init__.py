"""Files of references from literature databases: reading them, knowing a paper again, and writing RIS."""
