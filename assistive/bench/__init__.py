"""Times the step on this device."""
