"""English wording for the names that a phrasebook lacks, where a safe pattern fits."""
