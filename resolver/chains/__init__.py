"""Full coreference: every mention of a document, joined into chains."""
