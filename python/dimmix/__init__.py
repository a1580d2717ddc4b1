"""How many clusters do your data hold, and how sure is that?"""
