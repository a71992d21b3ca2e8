"""The experiments of Xu and Wu (arXiv:2605.14981), at their settings and at our defaults."""
