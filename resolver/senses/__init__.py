"""Word senses: three methods, and an SVM that chooses among their answers."""
