description: |-
  One reaction for each form of rate that the kinetics library supports. The species are those of
  Cantera's h2o2.yaml; the rate parameters are invented.

units: {length: cm, quantity: mol, activation-energy: cal/mol}

phases:
- name: gas
  thermo: ideal-gas
  species: [{h2o2.yaml/species: all}]
  kinetics: gas

reactions:
- {id: arrhenius, equation: O + H2 <=> H + OH, rate-constant: [4.0e+4, 2.7, 6000]}
- {id: constant, equation: O + HO2 <=> OH + O2, rate-constant: [2.0e+13, 0, 0]}
- {id: irreversible, equation: H + O2 => O + OH, rate-constant: [3.0e+16, -0.7, 17000]}
- {id: second-order, equation: 2 OH <=> O + H2O, rate-constant: [3.5e+4, 2.4, -2000]}
- {id: three-products, equation: 2 HO2 <=> 2 OH + O2, rate-constant: [5.0e+11, 0, 3000]}
- {id: four-molecules, equation: 2 H + 2 OH <=> 2 H2O, rate-constant: [1.0e+22, -0.5, 0]}
- {id: both-sides, equation: H + 2 OH + O <=> H2O + OH + O, rate-constant: [1.0e+22, 0, 0]}
- {id: fractional, equation: H2 + 0.5 O2 <=> H2O, rate-constant: [1.0e+9, 0.2, 20000]}
- {id: duplicate, equation: OH + HO2 <=> O2 + H2O, rate-constant: [2.0e+13, 0, -500],
   duplicate: true}
- {id: negative-duplicate, equation: OH + HO2 <=> O2 + H2O, rate-constant: [-3.0e+12, 0.1, 1000],
   duplicate: true, negative-A: true}
- {id: orders, equation: 2 H2 + O2 => H2O + H + OH, rate-constant: [1.0e+12, 0, 25000],
   orders: {H2: 1.25, O2: 0.6}}
- {id: zero-order, equation: H2O2 + H2 => 2 H2O, rate-constant: [1.0e+5, 0, 5000], orders: {H2: 0}}
- {id: nonreactant-order, equation: H2O2 + H => H2O + OH, rate-constant: [1.0e+12, 0, 4000],
   orders: {N2: -0.25, AR: 0.5}, negative-orders: true, nonreactant-orders: true}
- {id: three-body, equation: 2 O + M <=> O2 + M, type: three-body,
   rate-constant: [1.0e+17, -1, 0], efficiencies: {H2: 2.5, H2O: 15, AR: 0}}
- {id: default-efficiency, equation: O + H + M <=> OH + M, type: three-body,
   rate-constant: [5.0e+17, -1, 0], default-efficiency: 0.4, efficiencies: {H2O: 6}}
- {id: named-third-body, equation: H + O2 + AR <=> HO2 + AR, rate-constant: [7.0e+17, -0.8, 0]}
- {id: third-body-reacts, equation: 2 H + H2 <=> 2 H2, rate-constant: [9.0e+16, -0.6, 0]}
- {id: lindemann, equation: H + OH (+M) <=> H2O (+M), type: falloff,
   low-P-rate-constant: [2.0e+22, -2, 0], high-P-rate-constant: [5.0e+11, 0.2, 100],
   efficiencies: {H2O: 4}}
- {id: troe, equation: 2 OH (+M) <=> H2O2 (+M), type: falloff,
   low-P-rate-constant: [2.0e+18, -0.9, -1700], high-P-rate-constant: [7.0e+13, -0.4, 0],
   Troe: {A: 0.7, T3: 100, T1: 1800, T2: 5000}, efficiencies: {H2: 2, H2O: 6}}
- {id: troe-three-parameters, equation: O + OH (+M) <=> HO2 (+M), type: falloff,
   low-P-rate-constant: [3.0e+19, -1.2, 0], high-P-rate-constant: [2.0e+10, 0.5, 0],
   Troe: {A: 0.4, T3: 900, T1: 4000}}
- {id: troe-constant-centre, equation: H + O2 (+N2) <=> HO2 (+N2), type: falloff,
   low-P-rate-constant: [6.0e+20, -1.7, 500], high-P-rate-constant: [4.0e+12, 0.4, 0],
   Troe: {A: 0.5, T3: 0, T1: 1.0e+30}}
- {id: sri, equation: H + HO2 (+M) <=> H2O2 (+M), type: falloff,
   low-P-rate-constant: [4.0e+20, -1.5, 300], high-P-rate-constant: [1.0e+12, 0.1, 0],
   SRI: {A: 0.5, B: 700, C: 1200, D: 1.3, E: -0.1}, efficiencies: {H2O: 5}}
- {id: sri-three-parameters, equation: O + H2O (+M) => H2O2 (+M), type: falloff,
   low-P-rate-constant: [1.0e+17, -1, 9000], high-P-rate-constant: [1.0e+9, 0, 8000],
   SRI: {A: 1.1, B: 400, C: 900}}
- id: plog
  equation: H + HO2 <=> 2 OH
  type: pressure-dependent-Arrhenius
  rate-constants:
  - {P: 0.1 atm, A: 2.0e+13, b: 0.1, Ea: 600}
  - {P: 2 atm, A: 5.0e+14, b: -0.2, Ea: 900}
  - {P: 2 atm, A: -1.0e+12, b: 0.1, Ea: 2500}
  - {P: 30 atm, A: 3.0e+12, b: 0.6, Ea: 200}
- id: plog-with-spectator
  equation: H2O2 + H <=> 2 OH + H
  type: pressure-dependent-Arrhenius
  rate-constants:
  - {P: 0.5 atm, A: 1.0e+12, b: 0, Ea: 9000}
  - {P: 20 atm, A: 6.0e+12, b: 0, Ea: 8000}
- id: plog-one-pressure
  equation: H + HO2 => O2 + H2
  type: pressure-dependent-Arrhenius
  rate-constants:
  - {P: 1 atm, A: 4.0e+13, b: 0, Ea: 1000}
- id: plog-with-collider
  equation: H2 + O2 (+AR) <=> H + HO2 (+AR)
  type: pressure-dependent-Arrhenius
  rate-constants:
  - {P: 0.1 atm, A: 1.0e+12, b: 0, Ea: 50000}
  - {P: 10 atm, A: 1.0e+14, b: 0, Ea: 52000}
- {id: tsang, equation: O + O (+M) <=> O2 (+M), type: falloff,
   low-P-rate-constant: [3.0e+16, -0.9, 0], high-P-rate-constant: [2.0e+10, 0.3, 0],
   Tsang: {A: 0.9, B: -1.0e-4}, efficiencies: {H2O: 3}}
- {id: tsang-named-collider, equation: H + H (+AR) <=> H2 (+AR), type: falloff,
   low-P-rate-constant: [1.0e+18, -1, 0], high-P-rate-constant: [5.0e+10, 0, 0],
   Tsang: {A: 0.6, B: 0}}
- {id: activated-lindemann, equation: H + HO2 (+M) <=> O + H2O (+M), type: chemically-activated,
   low-P-rate-constant: [4.0e+12, 0.1, 700], high-P-rate-constant: [1.0e+7, 0.3, 300],
   efficiencies: {H2O: 4}}
- {id: activated-troe, equation: H + H2O2 (+M) <=> H2 + HO2 (+M), type: chemically-activated,
   low-P-rate-constant: [1.0e+7, 2, 5000], high-P-rate-constant: [3.0e+3, 1.6, 4000],
   Troe: {A: 0.6, T3: 300, T1: 2000, T2: 4000}}
- {id: activated-sri, equation: O + H2O2 (+N2) <=> OH + HO2 (+N2), type: chemically-activated,
   low-P-rate-constant: [9.0e+6, 2, 4000], high-P-rate-constant: [5.0e+2, 1.8, 4500],
   SRI: {A: 0.6, B: 500, C: 1000, D: 1.1, E: 0.05}}
- {id: activated-tsang, equation: OH + H2O2 (+M) => H2O + HO2 (+M), type: chemically-activated,
   low-P-rate-constant: [2.0e+12, 0, 400], high-P-rate-constant: [4.0e+7, 0, 900],
   Tsang: {A: 0.8, B: -5.0e-5}}
- id: chebyshev
  equation: 2 HO2 <=> O2 + H2O2
  type: Chebyshev
  temperature-range: [250, 2800]
  pressure-range: [0.05 atm, 50 atm]
  data:
  - [11.2, 0.5, -0.08, 0.01]
  - [0.9, 0.3, 0.04, -0.02]
  - [-0.1, 0.07, 0.02, 0.005]
  - [0.03, -0.02, 0.01, 0.002]
  - [-0.004, 0.003, -0.002, 0.001]
- {id: chebyshev-with-spectator, equation: H2O2 + O + N2 <=> O2 + H2O + N2, type: Chebyshev,
   temperature-range: [300, 3000], pressure-range: [1.0e+3, 1.0e+7], data: [[15, 0.4]]}
- id: linear-burke
  equation: H + O2 (+M) <=> HO2 (+M)
  type: linear-Burke
  colliders:
  - name: M
    type: pressure-dependent-Arrhenius
    rate-constants:
    - {P: 0.03 atm, A: 2.0e+15, b: -2.1, Ea: 100}
    - {P: 1 atm, A: 8.0e+16, b: -2.15, Ea: 200}
    - {P: 40 atm, A: 2.0e+18, b: -2.1, Ea: 500}
  - {name: N2, efficiency: {A: 120, b: -0.6, Ea: 500}}
  - {name: H2O, efficiency: {A: 35, b: -0.07, Ea: 30}, type: falloff,
     low-P-rate-constant: [2.0e+20, -1.2, 0], high-P-rate-constant: [4.0e+12, 0.4, 0],
     Troe: {A: 0.3, T3: 200, T1: 5000}}
  - {name: H2, efficiency: {A: 3, b: 0.1, Ea: -100}, type: Chebyshev,
     temperature-range: [200, 3000], pressure-range: [1.0e+2, 1.0e+8],
     data: [[11, 2.2, -0.1], [-0.6, 0.1, 0.02]]}
  - name: O2
    efficiency: {A: 0.8, b: 0, Ea: 0}
    type: pressure-dependent-Arrhenius
    rate-constants:
    - {P: 0.2 atm, A: 1.0e+16, b: -2, Ea: 0}
    - {P: 20 atm, A: 7.0e+17, b: -2, Ea: 300}
- id: linear-burke-around-troe
  equation: H2O + O (+M) <=> 2 OH (+M)
  type: linear-Burke
  colliders:
  - {name: M, type: falloff, low-P-rate-constant: [3.0e+19, -0.5, 17000],
     high-P-rate-constant: [5.0e+13, 0, 18000], Troe: {A: 0.5, T3: 150, T1: 3000, T2: 6000}}
  - {name: AR, efficiency: {A: 0.02, b: 0.5, Ea: -100}}
