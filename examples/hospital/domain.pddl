; Robots carry clean and soiled loads through a hospital. They share lifts and docks, run on
; batteries, and must deliver each order in time.
(define (domain hospital)
  (:requirements :typing :durative-actions :duration-inequalities :numeric-fluents :adl
                 :timed-initial-literals)
  (:types robot place lift order)
  (:predicates (robot-at ?r - robot ?p - place) (idle ?r - robot) (corridor ?a ?b - place)
               (sterile ?p - place) (dock ?p - place) (dock-free ?p - place)
               (lobby ?l - lift ?p - place) (lift-at ?l - lift ?p - place) (lift-empty ?l - lift)
               (inside ?r - robot ?l - lift) (shaft ?a ?b - place)
               (waiting ?o - order ?p - place) (aboard ?o - order ?r - robot)
               (destination ?o - order ?p - place) (done ?o - order)
               (clean ?o - order) (soiled ?o - order) (clean-load ?r - robot) (soiled-load ?r - robot)
               (released ?o - order) (in-time ?o - order))
  (:functions (travel ?a ?b - place) (ride ?a ?b - place) (charge ?r - robot) (trays ?r - robot)
              (drain) (charge-rate) (reserve))

  (:durative-action drive
    :parameters (?r - robot ?from ?to - place)
    :duration (= ?duration (travel ?from ?to))
    :condition (and (at start (robot-at ?r ?from)) (at start (idle ?r)) (at start (corridor ?from ?to))
                    (at start (>= (charge ?r) (+ (reserve) (* (drain) (travel ?from ?to)))))
                    (at start (or (not (sterile ?to)) (not (soiled-load ?r)))))
    :effect (and (at start (not (robot-at ?r ?from))) (at end (robot-at ?r ?to))
                 (at start (decrease (charge ?r) (* (drain) (travel ?from ?to))))))

  (:durative-action move-lift
    :parameters (?l - lift ?from ?to - place)
    :duration (= ?duration (ride ?from ?to))
    :condition (and (at start (lift-at ?l ?from)) (at start (lobby ?l ?to)) (at start (shaft ?from ?to)))
    :effect (and (at start (not (lift-at ?l ?from))) (at end (lift-at ?l ?to))))

  (:durative-action board
    :parameters (?r - robot ?l - lift ?p - place)
    :duration (= ?duration 8)
    :condition (and (at start (robot-at ?r ?p)) (at start (idle ?r)) (at start (lift-empty ?l))
                    (over all (lift-at ?l ?p)))
    :effect (and (at start (not (robot-at ?r ?p))) (at start (not (lift-empty ?l))) (at end (inside ?r ?l))))

  (:durative-action alight
    :parameters (?r - robot ?l - lift ?p - place)
    :duration (= ?duration 8)
    :condition (and (at start (inside ?r ?l)) (over all (lift-at ?l ?p)))
    :effect (and (at start (not (inside ?r ?l))) (at end (robot-at ?r ?p)) (at end (lift-empty ?l))))

  (:durative-action load-clean
    :parameters (?r - robot ?o - order ?p - place)
    :duration (= ?duration 20)
    :condition (and (at start (waiting ?o ?p)) (at start (clean ?o)) (at start (idle ?r))
                    (over all (robot-at ?r ?p)) (at start (< (trays ?r) 2))
                    (at start (released ?o))
                    (at start (not (soiled-load ?r))))
    :effect (and (at start (not (waiting ?o ?p))) (at start (not (idle ?r))) (at end (idle ?r))
                 (at start (increase (trays ?r) 1)) (at start (clean-load ?r)) (at end (aboard ?o ?r))))

  (:durative-action load-soiled
    :parameters (?r - robot ?o - order ?p - place)
    :duration (= ?duration 20)
    :condition (and (at start (waiting ?o ?p)) (at start (soiled ?o)) (at start (idle ?r))
                    (over all (robot-at ?r ?p)) (at start (< (trays ?r) 2))
                    (at start (released ?o))
                    (at start (not (clean-load ?r))))
    :effect (and (at start (not (waiting ?o ?p))) (at start (not (idle ?r))) (at end (idle ?r))
                 (at start (increase (trays ?r) 1)) (at start (soiled-load ?r)) (at end (aboard ?o ?r))))

  (:durative-action unload
    :parameters (?r - robot ?o - order ?p - place)
    :duration (= ?duration 20)
    :condition (and (at start (aboard ?o ?r)) (at start (destination ?o ?p)) (at start (idle ?r))
                    (over all (robot-at ?r ?p)) (at end (in-time ?o)))
    :effect (and (at start (not (aboard ?o ?r))) (at start (not (idle ?r))) (at end (idle ?r))
                 (at end (decrease (trays ?r) 1)) (at end (done ?o))))

  (:durative-action disinfect
    :parameters (?r - robot ?p - place)
    :duration (= ?duration 45)
    :condition (and (at start (dock ?p)) (at start (idle ?r)) (at start (<= (trays ?r) 0))
                    (over all (robot-at ?r ?p)))
    :effect (and (at start (not (idle ?r))) (at end (idle ?r))
                 (at end (not (clean-load ?r))) (at end (not (soiled-load ?r)))))

  (:durative-action recharge
    :parameters (?r - robot ?p - place)
    :duration (and (>= ?duration 10) (<= ?duration (/ (- 100 (charge ?r)) (charge-rate))))
    :condition (and (at start (dock ?p)) (at start (dock-free ?p)) (at start (idle ?r))
                    (over all (robot-at ?r ?p)))
    :effect (and (at start (not (dock-free ?p))) (at start (not (idle ?r)))
                 (at end (dock-free ?p)) (at end (idle ?r))
                 (at end (increase (charge ?r) (* ?duration (charge-rate))))))
)
