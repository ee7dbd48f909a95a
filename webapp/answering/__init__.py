"""What the screens that take one key an answer have in common."""
