"""Finds people in drone footage, and assesses the awareness of a bystander who gives first aid."""

from skyaid.offline import silence_libraries

__version__ = "0.1.0"

silence_libraries()
