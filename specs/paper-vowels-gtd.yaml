# Table 1 of Caraty, Montacié and Barras, and nearest neighbour with dynamic time warping.
#   rulesys learn paper-vowels-gtd --data FOLDER
# A name says where the rules are learned, then whether one window or the event's support is tested.
extends: paper-vowels
learners:
  point-window: &charade {type: charade, vote: count, min_support: 3, max_length: 4}
  point-support: {<<: *charade, test: over event}
  centre-window: {<<: *charade, train_at: event}
  centre-support: {<<: *charade, train_at: event, test: over event}
  joined-window: {<<: *charade, train_at: [point, event]}
  joined-support: {<<: *charade, train_at: [point, event], test: over event}
  nn-csp: {type: neighbours, distance: csp}
  dtw-event: {type: neighbours, distance: csp, of: peaks() over event}
  dtw-segment: {type: neighbours, distance: csp, of: peaks() over segment}
