(define (problem tuesday) (:domain rounds)
  (:objects lobby office vault attic - room)
  (:init
    (at lobby) (alarmed vault) (panel office)
    (door lobby office) (= (distance lobby office) 2) (door office lobby) (= (distance office lobby) 2)
    (door lobby vault) (= (distance lobby vault) 1) (door vault lobby) (= (distance vault lobby) 1)
    (door office attic) (= (distance office attic) 6) (door attic office) (= (distance attic office) 6)
    (= (size lobby) 1) (= (size office) 2) (= (size vault) 1) (= (size attic) 3)
    (= (total-cost) 0))
  (:goal (and (inspected vault) (at lobby)
              (forall (?r - room) (preference thorough (inspected ?r)))))
  (:constraints
    (forall (?r - room) (sometime-before (and (at ?r) (alarmed ?r)) (disarmed))))
  (:metric minimize (+ (total-cost) (* 10 (is-violated thorough)))))
