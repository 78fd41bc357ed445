"""The functions and classes that `import workbench` offers."""
