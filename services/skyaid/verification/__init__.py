"""Gives a second opinion on the detector's boxes: a person, or a rock?"""
