; A guard robot walks a building at night, and inspects rooms.
(define (domain rounds)
  (:requirements :typing :action-costs :preferences :constraints)
  (:types room)
  (:predicates (at ?r - room) (door ?a ?b - room) (inspected ?r - room) (alarmed ?r - room)
               (panel ?r - room) (disarmed))
  (:functions (total-cost) (distance ?a ?b - room) (size ?r - room))

  (:action walk
    :parameters (?from ?to - room)
    :precondition (and (at ?from) (door ?from ?to))
    :effect (and (not (at ?from)) (at ?to) (increase (total-cost) (distance ?from ?to))))

  (:action inspect
    :parameters (?r - room)
    :precondition (at ?r)
    :effect (and (inspected ?r) (increase (total-cost) (size ?r))))

  (:action disarm
    :parameters (?r - room)
    :precondition (and (at ?r) (panel ?r))
    :effect (and (disarmed) (increase (total-cost) 1))))
