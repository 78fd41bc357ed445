"""From runs, and the grades so far, to what to judge next."""
