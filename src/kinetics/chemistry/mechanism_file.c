#include "chemistry/mechanism_file.h"

#include <math.h>
#include <stdlib.h>

#include "io/support.h"

enum { MOST_SPECIES = 100000, MOST_REACTIONS = 1000000, MOST_PER_REACTION = 1000 };

static const char* const kind_names[KIN_RATE_KINDS] = {[KIN_ARRHENIUS] = "arrhenius",
                                                       [KIN_THREE_BODY] = "three-body",
                                                       [KIN_LINDEMANN] = "lindemann",
                                                       [KIN_TROE] = "troe",
                                                       [KIN_SRI] = "sri",
                                                       [KIN_PLOG] = "plog"};

typedef struct {
  kin_scanner* scanner;
  KIN_LIST(kin_species) species;
  KIN_LIST(kin_reaction) reactions;
  KIN_LIST(kin_participant) participants;
  KIN_LIST(kin_pressure_law) pressure_laws;
  KIN_LIST(kin_collider) colliders;
  KIN_LIST(kin_plog_term) plog_terms;
} mechanism_reader;

#define APPEND(reader, list, item) KIN_LIST_APPEND(&(reader)->list, item, (reader)->scanner->ok)

static int read_count(kin_scanner* scanner, const char* keyword, int least, int most) {
  kin_scan_keyword(scanner, keyword);
  return kin_scan_integer(scanner, "a count", least, most);
}

static int read_species_index(mechanism_reader* reader) {
  return kin_scan_integer(reader->scanner, "a species", 0, reader->species.count - 1);
}

static void read_species(mechanism_reader* reader) {
  kin_scanner* scanner = reader->scanner;
  kin_species species;
  species.weight = kin_scan_positive(scanner, "a molecular weight");
  species.inverse_weight = 1 / species.weight;
  species.midpoint = kin_scan_nonnegative(scanner, "a midpoint temperature");
  for (int i = 0; i < 7; i++) species.low[i] = kin_scan_number(scanner, "a NASA coefficient");
  for (int i = 0; i < 7; i++) species.high[i] = kin_scan_number(scanner, "a NASA coefficient");
  APPEND(reader, species, species);
}

/* Puts `molecules` copies of a species in the next free slots, if they are whole and fit. */
static bool fill_slots(int* slots, int* used, int species, double molecules) {
  if (molecules != floor(molecules) || molecules > KIN_SLOTS - *used) return false;
  for (int i = 0; i < (int)molecules; i++) slots[(*used)++] = species;
  return true;
}

static void read_participants(mechanism_reader* reader, kin_reaction* reaction) {
  kin_scanner* scanner = reader->scanner;
  const int count = read_count(scanner, "participants", 1, MOST_PER_REACTION);
  reaction->participants = (kin_range){reader->participants.count, count};
  reaction->compact = true;
  for (int i = 0; i < KIN_SLOTS; i++)
    reaction->reactants[i] = reaction->products[i] = reader->species.count;
  int reactants = 0;
  int products = 0;
  for (int i = 0; scanner->ok && i < count; i++) {
    const int species = read_species_index(reader);
    const double consumed = kin_scan_nonnegative(scanner, "a reactant coefficient");
    const double produced = kin_scan_nonnegative(scanner, "a product coefficient");
    const double order = kin_scan_number(scanner, "a reaction order");
    const kin_participant participant = {species, produced - consumed, order,
                                         reaction->reversible ? produced : 0};
    reaction->compact =
        reaction->compact && order == consumed &&
        fill_slots(reaction->reactants, &reactants, species, consumed) &&
        fill_slots(reaction->products, &products, species, participant.reverse_order);
    APPEND(reader, participants, participant);
  }
  reaction->simple = reaction->compact && reaction->kind == KIN_ARRHENIUS &&
                     reactants < KIN_SLOTS && products < KIN_SLOTS;
}

static kin_arrhenius read_arrhenius(kin_scanner* scanner) {
  kin_arrhenius rate;
  rate.factor = kin_scan_number(scanner, "a pre-exponential factor");
  rate.exponent = kin_scan_number(scanner, "a temperature exponent");
  rate.activation = kin_scan_number(scanner, "an activation temperature");
  return rate;
}

static void read_colliders(mechanism_reader* reader, kin_pressure_law* law) {
  kin_scanner* scanner = reader->scanner;
  kin_scan_keyword(scanner, "default-efficiency");
  law->default_efficiency = kin_scan_number(scanner, "an efficiency");
  law->colliders.first = reader->colliders.count;
  law->colliders.count = read_count(scanner, "efficiencies", 0, reader->species.count);
  for (int i = 0; scanner->ok && i < law->colliders.count; i++) {
    kin_collider collider = {.species = read_species_index(reader)};
    collider.excess = kin_scan_number(scanner, "an efficiency") - law->default_efficiency;
    APPEND(reader, colliders, collider);
  }
}

static void read_plog(mechanism_reader* reader, kin_pressure_law* law) {
  kin_scanner* scanner = reader->scanner;
  law->default_efficiency = 1;
  law->plog_terms.first = reader->plog_terms.count;
  law->plog_terms.count = read_count(scanner, "pressures", 1, MOST_PER_REACTION);
  double previous = 0;
  for (int i = 0; scanner->ok && i < law->plog_terms.count; i++) {
    const double pressure = kin_scan_positive(scanner, "a pressure");
    if (pressure < previous) kin_scan_reject(scanner, "pressures in rising order");
    previous = pressure;
    const kin_plog_term term = {log(pressure), read_arrhenius(scanner)};
    APPEND(reader, plog_terms, term);
  }
}

/* For a term exp(-T / scale), which a scale of zero switches off. */
static double read_inverse_scale(kin_scanner* scanner) {
  const double scale = kin_scan_number(scanner, "a temperature scale");
  return fabs(scale) < 1e-300 ? 1e300 : 1 / scale;
}

static void read_falloff(kin_scanner* scanner, kin_rate_kind kind, kin_pressure_law* law) {
  kin_scan_keyword(scanner, "low-pressure-rate");
  law->low_pressure = read_arrhenius(scanner);
  if (kind != KIN_LINDEMANN) kin_scan_keyword(scanner, "broadening");
  if (kind == KIN_TROE) {
    law->troe.a = kin_scan_number(scanner, "Troe's A");
    law->troe.inverse_t3 = read_inverse_scale(scanner);
    law->troe.inverse_t1 = read_inverse_scale(scanner);
    law->troe.t2 = kin_scan_number(scanner, "Troe's T2");
  } else if (kind == KIN_SRI) {
    law->sri.a = kin_scan_number(scanner, "SRI's A");
    law->sri.b = kin_scan_number(scanner, "SRI's B");
    law->sri.inverse_c = read_inverse_scale(scanner);
    law->sri.d = kin_scan_nonnegative(scanner, "SRI's D");
    law->sri.e = kin_scan_number(scanner, "SRI's E");
  }
}

static void read_reaction(mechanism_reader* reader) {
  static const char* const directions[] = {"irreversible", "reversible"};
  kin_scanner* scanner = reader->scanner;
  const kin_rate_kind kind = (kin_rate_kind)kin_scan_choice(
      scanner, "a rate type (arrhenius, three-body, lindemann, troe, sri or plog)", kind_names,
      KIN_RATE_KINDS);
  kin_reaction reaction = {.kind = (unsigned char)kind,
                           .pressure_law = reader->pressure_laws.count};
  reaction.reversible = kin_scan_choice(scanner, "reversible or irreversible", directions, 2);
  read_participants(reader, &reaction);

  kin_pressure_law law = {0};
  if (kind == KIN_PLOG) {
    read_plog(reader, &law);
  } else {
    kin_scan_keyword(scanner, "rate");
    reaction.rate = read_arrhenius(scanner);
    if (kind != KIN_ARRHENIUS) read_colliders(reader, &law);
    if (kind > KIN_THREE_BODY) read_falloff(scanner, kind, &law);
  }
  if (kind != KIN_ARRHENIUS) APPEND(reader, pressure_laws, law);
  APPEND(reader, reactions, reaction);
}

/* Reactions that take the same branches become neighbours, the costly ones first. */
static int compare_reactions(const void* left, const void* right) {
  const kin_reaction* a = left;
  const kin_reaction* b = right;
  const bool a_constant = a->rate.exponent == 0 && a->rate.activation == 0;
  const bool b_constant = b->rate.exponent == 0 && b->rate.activation == 0;
  if (a->kind != b->kind) return b->kind - a->kind;
  if (a->compact != b->compact) return a->compact - b->compact;
  if (a->simple != b->simple) return a->simple - b->simple;
  if (a_constant != b_constant) return a_constant - b_constant;
  if (a->reversible != b->reversible) return b->reversible - a->reversible;
  return a->participants.first - b->participants.first;
}

/* Returns where the simple ones start. */
static int sort_reactions(kin_reaction* reactions, int count) {
  if (!reactions) return 0;
  qsort(reactions, (size_t)count, sizeof *reactions, compare_reactions);
  while (count > 0 && reactions[count - 1].simple) count--;
  return count;
}

static kin_mechanism read_mechanism(mechanism_reader* reader) {
  kin_scanner* scanner = reader->scanner;
  kin_scan_keyword(scanner, "reference-pressure");
  const double reference_pressure = kin_scan_positive(scanner, "a pressure");
  const int species = read_count(scanner, "species", 1, MOST_SPECIES);
  while (scanner->ok && reader->species.count < species) read_species(reader);
  const int reactions = read_count(scanner, "reactions", 0, MOST_REACTIONS);
  while (scanner->ok && reader->reactions.count < reactions) read_reaction(reader);
  const int first_simple = sort_reactions(reader->reactions.items, reader->reactions.count);
  return (kin_mechanism){.first_simple_reaction = first_simple,
                         .log_standard_volume = log(KIN_GAS_CONSTANT / reference_pressure),
                         .species = reader->species.items,
                         .species_count = reader->species.count,
                         .reactions = reader->reactions.items,
                         .reaction_count = reader->reactions.count,
                         .participants = reader->participants.items,
                         .participant_count = reader->participants.count,
                         .pressure_laws = reader->pressure_laws.items,
                         .pressure_law_count = reader->pressure_laws.count,
                         .colliders = reader->colliders.items,
                         .collider_count = reader->colliders.count,
                         .plog_terms = reader->plog_terms.items,
                         .plog_term_count = reader->plog_terms.count};
}

kin_mechanism kin_mechanism_scan(kin_scanner* scanner) {
  mechanism_reader reader = {.scanner = scanner};
  return read_mechanism(&reader);
}

void kin_mechanism_free(kin_mechanism* mechanism) {
  free(mechanism->species);
  free(mechanism->reactions);
  free(mechanism->participants);
  free(mechanism->pressure_laws);
  free(mechanism->colliders);
  free(mechanism->plog_terms);
  *mechanism = (kin_mechanism){0};
}
