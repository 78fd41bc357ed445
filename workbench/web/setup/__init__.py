"""The pages that set up and steer a campaign."""
