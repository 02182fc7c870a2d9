"""The code that runs in the model's process. It imports nothing else from sofai.

The model can tamper with all of it but the confinement, so the parent takes only solutions and
hints from here, never a verdict.
"""

# The file name under which a model is compiled, by which its frames are known in a traceback.
MODEL_FILE = "<model>"

# The setting that changes nothing in a model.
AS_WRITTEN = "as-written"
# A setting that is quick to find some solution and slow to improve it. It therefore ends an
# optimisation at the first solution, from which the others can go on.
RANDOM_START = "random-start"
