"""Reading recordings and stills into looks: pictures with measured gaze."""
