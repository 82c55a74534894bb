typedef struct {
  const char* name;
  const char* text; /* The value as a macro would hold it. */
  double number;    /* 0 if it is not a finite number. */
} $_parameter;

typedef struct {
  const char* problem;
  const char* shape;
  const char* api; /* These three are empty if the cache named no device. */
  const char* device;
  const char* driver;
  const char* program;
  double time_ms;
  unsigned workgroup_size[3];    /* Zeros if it is not known. */
  const $_parameter* parameters; /* Ends with a null name. */
} $_decision;

@PARAMETERS
static const $_decision $_decisions[] = {
@DECISIONS};

static inline int $_matches_(const char* wanted, const char* text) {
  return !wanted || !strcmp(wanted, text);
}

/* The first decision with these texts, or NULL. A NULL argument matches anything. It checks no
   constraint, so a bucket's winner may not be valid at your shape: prefer $_select. */
static inline const $_decision* $_find(const char* problem, const char* shape, const char* api,
                                       const char* device) {
  for (size_t i = 0; i < sizeof $_decisions / sizeof *$_decisions; ++i) {
    const $_decision* d = &$_decisions[i];
    if ($_matches_(problem, d->problem) && $_matches_(shape, d->shape) && $_matches_(api, d->api) &&
        $_matches_(device, d->device)) {
      return d;
    }
  }
  return NULL;
}
