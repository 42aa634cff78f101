"""Questions with exact answers: finding, counting, walking the graph, and its history."""
