"""Getting and speeding up pretrained models, for both the rewriter and the encoders."""
