description: |-
  The NASA-9 species of Cantera's airNASA9.yaml, which has no reactions, and one NASA-7 species. The
  rate parameters are invented.

units: {length: cm, quantity: mol, activation-energy: K}

phases:
- name: gas
  thermo: ideal-gas
  species: [{airNASA9.yaml/species: all}, {h2o2.yaml/species: [AR]}]
  kinetics: gas

reactions:
- {equation: N2 + M <=> 2 N + M, rate-constant: [7.0e+21, -1.6, 113000], efficiencies: {N: 4}}
- {equation: O2 + M <=> 2 O + M, rate-constant: [2.0e+21, -1.5, 59000]}
- {equation: N2 + O <=> NO + N, rate-constant: [6.0e+17, -1, 38000]}
- {equation: NO + O <=> O2 + N, rate-constant: [8.0e+12, 0, 19000]}
- {equation: N + O <=> NO+ + e-, rate-constant: [9.0e+8, 1, 32000]}
- {equation: O+ + N2 <=> N2+ + O, rate-constant: [9.0e+11, 0.4, 23000]}
- {equation: N+ + O2 <=> O2+ + N, rate-constant: [1.0e+14, 0, 0]}
