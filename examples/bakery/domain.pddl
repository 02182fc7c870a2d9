; Bakers shape loaves and put them in the ovens, which have power only at certain hours.
(define (domain bakery)
  (:requirements :typing :durative-actions :timed-initial-literals :numeric-fluents)
  (:types baker loaf oven)
  (:predicates
    (idle ?b - baker) (empty ?o - oven) (power)
    (dough ?l - loaf) (shaped ?l - loaf) (baked ?l - loaf))
  (:functions (baking-time ?l - loaf))

  (:durative-action shape
    :parameters (?b - baker ?l - loaf)
    :duration (= ?duration 5)
    :condition (and (at start (idle ?b)) (at start (dough ?l)))
    :effect (and
      (at start (not (idle ?b))) (at start (not (dough ?l)))
      (at end (idle ?b)) (at end (shaped ?l))))

  (:durative-action bake
    :parameters (?o - oven ?l - loaf)
    :duration (= ?duration (baking-time ?l))
    :condition (and (at start (empty ?o)) (at start (shaped ?l)) (over all (power)))
    :effect (and
      (at start (not (empty ?o))) (at start (not (shaped ?l)))
      (at end (empty ?o)) (at end (baked ?l)))))
