"""What may be shown of a group of annotators. Apart from `pooling`, which loads polars."""

SMALLEST_GROUP = 5
LONGEST_NAME = 200
