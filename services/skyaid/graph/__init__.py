"""Stage 5: says who is the patient and who the bystander, and embeds the scene as a graph of four nodes."""
