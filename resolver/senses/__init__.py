"""Word senses: four methods, and an SVM that chooses among their answers."""
