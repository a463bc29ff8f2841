"""The jury's own pages: choosing seats, stating a plan, and trying another jury."""
