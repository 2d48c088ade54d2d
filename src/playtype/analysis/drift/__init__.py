"""How new players differ from those that a model was trained on."""
