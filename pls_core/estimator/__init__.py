"""Input checks, the scikit-learn protocol, saving and loading: once for all models."""
