"""The name under which sweeps import the Plansformer of a planner."""

from sofai.planning._practising_plansformer import PractisingPlansformer

Pupil = PractisingPlansformer
