/* One value of a shape: a whole number with a NULL text, or else a text. */
typedef struct {
  const char* name;
  long long number;
  const char* text;
} $_shape_value;

/* NULL or 0 matches anything. */
typedef struct {
  const char* api;
  const char* name;
  const char* driver;
  const char* model;
  long long compute_units;
  long long memory_gib;
} $_device;

/* A parameter, or one of a launch's defines. */
typedef struct {
  const char* name;
  int constant_id;   /* Of its specialization constant. -1 if it is a macro, or is not used. */
  const char* text;  /* NULL if it is a number. */
  int is_float;
  long long integer; /* 0 if it is a float or a text. */
  double number;
} $_definition;

typedef struct {
  const char* source; /* The file's name. */
  const char* entry;
  unsigned local[3];      /* The workgroup's size. */
  unsigned groups[3];     /* The number of workgroups. */
  unsigned subgroup_size; /* 0 if any will do. */
  int local_size_ids[3];  /* Of the specialization constants for `local`. -1 where there is none. */
  size_t definition_count;
  $_definition definitions[@MOST_DEFINITIONS];
} $_launch;

/* A scratch buffer, or an argument of local memory. */
typedef struct {
  const char* name;
  long long length; /* In elements. */
} $_scratch;

typedef struct {
  const $_decision* decision;    /* Where the configuration comes from. */
  const $_parameter* parameters; /* Ends with a null name. */
  size_t launch_count;
  $_launch launches[@MOST_LAUNCHES]; /* In order, with a barrier between them. */
  size_t scratch_count;
  $_scratch scratch[@MOST_SCRATCH];
} $_choice;

/* What follows is for $_select, at the end of this file. */

@OPERATIONS
/* Whether the term is a whole number within these bounds. */
static inline int $_within_($_term_ term, long long lowest, long long highest) {
  const $_term_ whole = $_truncate_(term);
  return whole.kind == $_is_int_ && whole.f == term.f && whole.i >= lowest && whole.i <= highest;
}

static inline int $_size_($_term_ term, long long lowest, unsigned* size) {
  *size = (unsigned)$_truncate_(term).i;
  return $_within_(term, lowest, 4294967295LL);
}

static inline int $_define_($_launch* launch, const char* name, int constant_id, $_term_ term) {
  $_definition* definition = &launch->definitions[launch->definition_count++];
  definition->name = name;
  definition->constant_id = constant_id;
  definition->text = term.text;
  definition->is_float = term.kind == $_is_float_;
  definition->integer = term.i;
  definition->number = term.f;
  return term.kind != $_is_error_;
}

static inline int $_add_scratch_($_choice* choice, const char* name, $_term_ length) {
  choice->scratch[choice->scratch_count].name = name;
  choice->scratch[choice->scratch_count++].length = $_truncate_(length).i;
  return $_within_(length, 0, LLONG_MAX);
}

static inline $_launch* $_begin_($_choice* choice, const char* source, const char* entry, int x_id,
                                 int y_id, int z_id) {
  $_launch* launch = &choice->launches[choice->launch_count];
  memset(launch, 0, sizeof *launch);
  launch->source = source;
  launch->entry = entry;
  launch->local_size_ids[0] = x_id;
  launch->local_size_ids[1] = y_id;
  launch->local_size_ids[2] = z_id;
  for (int axis = 0; axis < 3; ++axis) launch->local[axis] = launch->groups[axis] = 1;
  return launch;
}

/* Keeps the launch unless it has no workgroups. `limits` has the largest workgroup, its largest
   sizes, and the largest numbers of workgroups. Returns whether the launch is within them. */
static inline int $_end_($_choice* choice, const unsigned* limits) {
  const $_launch* launch = &choice->launches[choice->launch_count];
  if (!launch->groups[0] || !launch->groups[1] || !launch->groups[2]) return 1;
  ++choice->launch_count;
  for (int axis = 0; axis < 3; ++axis) {
    if (launch->local[axis] > limits[1 + axis] || launch->groups[axis] > limits[4 + axis]) return 0;
  }
  return (double)launch->local[0] * launch->local[1] * launch->local[2] <= limits[0];
}

@FUNCTIONS
static inline int $_fill_(int function, const long long* shape, $_choice* choice) {
  (void)shape;
  choice->launch_count = choice->scratch_count = 0;
  switch (function) {
@CASES    default: return 0;
  }
}

/* The values that a decision serves for one name: a range of whole numbers, or a text. */
typedef struct {
  const char* name;
  long long lowest;
  long long highest;
  const char* text;
} $_bounds_;

typedef struct {
  int owner; /* The same for one problem on one kind of device, whatever the driver. */
  int decision;
  const char* model;
  long long compute_units;
  long long memory_gib;
  size_t first_bounds;
  size_t bounds_count;
  const $_parameter* parameters;
  int function;
} $_candidate_;

static const $_bounds_ $_all_bounds_[] = {
@BOUNDS  {NULL, 0, 0, NULL}};

/* In order of preference. */
static const $_candidate_ $_candidates_[] = {
@CANDIDATES  {0, 0, NULL, 0, 0, 0, 0, NULL, 0}};

static inline int $_is_for_(const $_candidate_* c, const char* problem, const $_device* device) {
  const $_decision* d = &$_decisions[c->decision];
  if (!$_matches_(problem, d->problem)) return 0;
  if (!device || !d->api[0]) return 1;
  return $_matches_(device->api, d->api) && $_matches_(device->name, d->device) &&
         $_matches_(device->driver, d->driver) && $_matches_(device->model, c->model) &&
         (!device->compute_units || device->compute_units == c->compute_units) &&
         (!device->memory_gib || device->memory_gib == c->memory_gib);
}

/* Whether the candidate's decision serves this shape. Puts the numbers in the order of its bounds. */
static inline int $_serves_(const $_candidate_* c, const $_shape_value* shape, size_t count,
                            long long* numbers) {
  if (count != c->bounds_count) return 0;
  for (size_t i = 0; i < count; ++i) {
    const $_bounds_* bounds = &$_all_bounds_[c->first_bounds + i];
    const $_shape_value* value = shape;
    while (value < shape + count && strcmp(value->name, bounds->name)) ++value;
    if (value == shape + count || !value->text != !bounds->text) return 0;
    if (value->text ? strcmp(value->text, bounds->text) != 0
                    : value->number < bounds->lowest || value->number > bounds->highest) {
      return 0;
    }
    numbers[i] = value->number;
  }
  return 1;
}

/* Fills `choice` with the fastest verified configuration that is valid at this shape, and returns
   1. `shape` has all of the problem's values, in any order. `skip` passes over that many valid
   configurations, for when one does not compile. `problem` and `device` may be NULL.

   Returns 0 if there is none, or if the arguments match several problems or kinds of device. */
static inline int $_select(const char* problem, const $_shape_value* shape, size_t count,
                           const $_device* device, int skip, $_choice* choice) {
  const $_candidate_* first = NULL;
  long long numbers[@MOST_BOUNDS] = {0};
  for (const $_candidate_* c = $_candidates_; c->parameters; ++c) {
    if (!$_is_for_(c, problem, device)) continue;
    if (!first) first = c;
    if (c->owner != first->owner) return 0;
  }
  for (const $_candidate_* c = first; c && c->parameters; ++c) {
    if (!$_is_for_(c, problem, device) || !$_serves_(c, shape, count, numbers) ||
        !$_fill_(c->function, numbers, choice) || skip-- > 0) {
      continue;
    }
    choice->decision = &$_decisions[c->decision];
    choice->parameters = c->parameters;
    return 1;
  }
  return 0;
}
