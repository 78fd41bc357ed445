"""What full judging would give and conclude, and what to judge next. See docs/forecasts.md."""
