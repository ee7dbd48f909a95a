"""What is known about words: acronyms, WordNet and Wikipedia."""
