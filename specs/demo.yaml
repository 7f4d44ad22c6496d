# Eight vowels and two fricatives from synthetic speakers. It needs no download.
data:
  synthetic: 16
examples:
  unit: segment
descriptors:
  cues: |
    window 25 ms every 10 ms
    let F = formants(count: 3)
    F1 = median(F[1] over 20%..80%)
    F2 = median(F[2] over 20%..80%)
    F3 = median(F[3] over 20%..80%)
    f0 = median(pitch() over 20%..80%)
    centre = mean(moments().centre over 20%..80%)
learners:
  rules: {type: charade, blur: 0.5, ridge: 0.1, max_rules: 25}
  tan: {type: bayes, structure: tan-cmi}
  nn-csp: {type: neighbours, distance: csp}
