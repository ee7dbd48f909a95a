"""The system of Versley, Moschitti, Poesio and Yang (2008)."""
