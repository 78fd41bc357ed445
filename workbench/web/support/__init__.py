"""What all pages share: access, guards, inputs and templates."""
