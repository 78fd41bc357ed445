"""Charts as SVG text, the same for a page and a file: `lines`, `bars` and `ranges`.

They use no style sheet or script. Axes and text take the colour of the text around them. All
text is escaped, so a template may mark a chart `safe`.
"""
