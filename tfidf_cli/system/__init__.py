"""The operating system: files, processes, and what the machine has to offer."""
