# Table 2 of Caraty, Montacié and Barras, on Hillenbrand's vowels, with two networks beside it.
#   rulesys learn paper-vowels --data FOLDER
data:
  fields: '(?P<speaker>(?P<group>[mwbg])\d\d)(?P<vowel>\w\w)\.wav$'
  labels: {table: timedata.dat, file: File, start: Start, end: End, point: Center1, unit: ms, label: vowel}
examples:
  unit: segment
  where: group in ["m", "w"]
descriptors:
  bands: {file: bands}
  peaks: {file: peaks}
learners:
  "nn-{distance}":
    grid: {distance: [lar, lpcc, llr, csp]}
    type: neighbours
    distance: "{distance}"
  charade-bands: {type: charade, vote: count, use: [bands], min_support: 3, max_length: 4}
  charade: {type: charade, vote: count, min_support: 3, max_length: 4}
  nb: {type: bayes, structure: naive}
  tan: {type: bayes, structure: tan-cmi}
evaluation:
  measure: accuracy
  split: {first: 16}
  subsets:
    men: group = "m"
    women: group = "w"
