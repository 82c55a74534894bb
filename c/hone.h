/* hone's C interface, in C99. docs/c-interface.md has a whole example.
 *
 * A function that can fail returns a hone_status, and hone_last_error() then says why. What it
 * would have created is set to NULL. Each hone_*_free takes NULL. A struct of options may be NULL
 * or zeroed, which gives the defaults. All functions are thread-safe, except that nothing may use
 * an object while it is changed or freed. */

#ifndef HONE_HONE_H_
#define HONE_HONE_H_

/* NOLINTBEGIN: the checks are for C++. */

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum hone_status {
  HONE_OK = 0,
  HONE_INVALID_ARGUMENT = 1, /* Bad input, such as a mistake in a problem file. */
  HONE_NOT_FOUND = 2,        /* No such file, device, parameter or decision. */
  HONE_OUT_OF_MEMORY = 3,    /* On the host or the device. It may pass. */
  HONE_DEVICE_LOST = 4,      /* The device is lost or hung, and cannot be used again. */
  HONE_FAILED = 5            /* Anything else. */
} hone_status;

/* Such as "0.1.0". */
const char* hone_version(void);

/* The message of this thread's last failure. It lasts until the thread's next one. */
const char* hone_last_error(void);

/* Problems */

typedef struct hone_problem hone_problem;

/* Reads a TOML problem file, with the sources and data that it names. */
hone_status hone_problem_read(const char* path, hone_problem** problem);
/* One of the problems that `hone problems` lists. `type` is the element type of "reduce" and
 * "topk", or NULL for the problem's own. */
hone_status hone_problem_builtin(const char* name, const char* type, hone_problem** problem);
/* Changes one value of the shape at which the problem is tuned and looked up. */
hone_status hone_problem_set_shape(hone_problem* problem, const char* name, int64_t value);
void hone_problem_free(hone_problem* problem);

/* Devices */

typedef struct hone_device hone_device;

/* `selector` is as for `hone tune --device`, such as "vulkan" or "opencl:1". NULL is the best. */
hone_status hone_device_open(const char* selector, hone_device** device);

/* The device behind the application's cl_context and cl_command_queue. Retains both. */
hone_status hone_device_adopt_opencl(void* context, void* queue, hone_device** device);

/* The device behind the application's CUcontext, which must outlive it. NULL stands for the calling
 * thread's current one. hone's own work follows that of `stream`, which may be the null stream. */
hone_status hone_device_adopt_cuda(void* context, void* stream, hone_device** device);

/* An application's Vulkan device. The handles must outlive the hone_device. */
typedef struct hone_vulkan_device {
  void* physical_device; /* VkPhysicalDevice */
  void* device;          /* VkDevice */
  void* queue;           /* A VkQueue that can compute. */
  uint32_t queue_family;
  uint32_t api_version; /* What the instance was created for: VK_API_VERSION_1_2 or later. */
  /* The VkDeviceCreateInfo that the device was created with, which says what shaders may use. It
   * is read during the call only. */
  const void* create_info;
} hone_vulkan_device;
hone_status hone_device_adopt_vulkan(const hone_vulkan_device* handles, hone_device** device);

/* hone holds this lock while it submits to an adopted VkQueue, which it does only in blocking
 * launches, in hone_buffer_write and _read, and in searches with `in_process`. An application that
 * may use the queue at such a time holds the lock too, and calls no other hone function with it. */
void hone_device_lock_queue(hone_device* device);
void hone_device_unlock_queue(hone_device* device);

/* Such as "vulkan:0 NVIDIA H100 (discrete GPU, driver NVIDIA 580.65)". Lasts as the device does. */
const char* hone_device_description(const hone_device* device);
/* Free the device's buffers and dispatchers first. */
void hone_device_free(hone_device* device);

/* Arguments of a launch. The functions below make them, and none owns anything. */

typedef enum hone_argument_kind {
  HONE_ARGUMENT_BUFFER = 1,
  HONE_ARGUMENT_INTEGER = 2,
  HONE_ARGUMENT_FLOAT = 3,
  HONE_ARGUMENT_BITS = 4, /* A scalar of which only the size is checked, such as a half. */
  HONE_ARGUMENT_IMAGE = 5,
  HONE_ARGUMENT_SAMPLER = 6
} hone_argument_kind;

typedef struct hone_argument {
  uint32_t kind; /* A hone_argument_kind. */
  union {
    struct {
      void* handle; /* cl_mem, VkBuffer or a CUDA device pointer */
      uint64_t offset;
      uint64_t size;
    } buffer;
    struct {
      uint64_t bits;
      uint32_t size;
    } scalar;
    struct {
      void* handle; /* cl_mem, VkImageView, or a CUDA texture or surface object */
      uint32_t extent[3];
      uint32_t layout; /* A VkImageLayout, where 0 stands for GENERAL. */
    } image;
    void* sampler; /* cl_sampler or VkSampler. NULL stands for the one that the problem declares. */
  } as;
} hone_argument;

/* `offset` and `size` are in bytes. */
static inline hone_argument hone_buffer_argument(void* handle, uint64_t offset, uint64_t size) {
  hone_argument argument;
  argument.kind = HONE_ARGUMENT_BUFFER;
  argument.as.buffer.handle = handle;
  argument.as.buffer.offset = offset;
  argument.as.buffer.size = size;
  return argument;
}

/* `size` is 1, 2, 4 or 8. */
static inline hone_argument hone_scalar_argument(hone_argument_kind kind, const void* value,
                                                 uint32_t size) {
  hone_argument argument;
  argument.kind = kind;
  argument.as.scalar.bits = 0;
  argument.as.scalar.size = size;
  if (size <= sizeof(uint64_t)) memcpy(&argument.as.scalar.bits, value, size);
  return argument;
}

/* This serves int32 and uint32 alike. */
static inline hone_argument hone_int32_argument(int32_t value) {
  return hone_scalar_argument(HONE_ARGUMENT_INTEGER, &value, sizeof(value));
}

static inline hone_argument hone_float_argument(float value) {
  return hone_scalar_argument(HONE_ARGUMENT_FLOAT, &value, sizeof(value));
}

/* Device memory, for a program that has no handles of its own. */

typedef struct hone_buffer hone_buffer;

hone_status hone_buffer_create(hone_device* device, uint64_t size, hone_buffer** buffer);
/* These return when the bytes have arrived. */
hone_status hone_buffer_write(hone_buffer* buffer, uint64_t offset, const void* from, size_t size);
hone_status hone_buffer_read(const hone_buffer* buffer, uint64_t offset, void* to, size_t size);
/* All of the buffer. */
hone_argument hone_buffer_as_argument(const hone_buffer* buffer);
void hone_buffer_free(hone_buffer* buffer);

/* Configurations: a value for each parameter. Their texts last as the configuration does. */

typedef struct hone_config hone_config;

/* Such as "GROUP=64 ITEMS=1". */
const char* hone_config_text(const hone_config* config);
/* The parameters are sorted by name. Past the last, a name or a value is NULL. */
size_t hone_config_count(const hone_config* config);
const char* hone_config_name(const hone_config* config, size_t index);
/* As the parameter's macro has it, such as "64" or "float4". */
const char* hone_config_value(const hone_config* config, size_t index);
hone_status hone_config_integer(const hone_config* config, const char* name, int64_t* value);
void hone_config_free(hone_config* config);

/* Tuning */

typedef struct hone_tune_options {
  const char* cache_dir; /* By default the user's. $HONE_CACHE_DIR overrides it. */
  /* Limits for one shape, which count earlier runs too. Without one, a search ends when it has
   * converged, and a dispatcher's after 10 s at the latest. */
  double max_seconds;
  int64_t max_trials;
  uint64_t seed;
  /* Candidates run in hone-worker, so that none can take the application down. If this is not 0,
   * they run in this process. */
  int in_process;
} hone_tune_options;

/* Finds the fastest correct configuration at the problem's shape, and stores it. A search that has
 * ended is not repeated. `best` may be NULL. */
hone_status hone_tune(const hone_problem* problem, hone_device* device,
                      const hone_tune_options* options, hone_config** best);

/* The stored or shipped decision at the problem's shape, or HONE_NOT_FOUND. Runs nothing. */
hone_status hone_lookup(const hone_problem* problem, hone_device* device, const char* cache_dir,
                        hone_config** config);

/* Adds a decision file that came with the application to what later calls look in. */
hone_status hone_ship_decisions(const char* path);

/* Dispatching: launches of the fastest known configuration for each call's shape. */

typedef struct hone_dispatcher hone_dispatcher;

/* What a launch does when there is no decision for its shape. $HONE_POLICY overrides it. */
typedef enum hone_policy {
  HONE_POLICY_TUNE = 0,       /* Waits for a search. */
  HONE_POLICY_BACKGROUND = 1, /* Runs the best known choice while a search goes on. */
  HONE_POLICY_CACHE_ONLY = 2, /* Runs the best known choice. */
  HONE_POLICY_FROZEN = 3      /* Fails with HONE_NOT_FOUND. */
} hone_policy;

typedef struct hone_dispatch_options {
  /* The names of the shape values that each launch gives, ending in NULL. Not needed where the
   * problem has at most one. */
  const char* const* shape;
  /* The names of the arguments that each launch gives, ending in NULL: every input and output, and
   * any scalars that replace the problem's values. By default the inputs and outputs. */
  const char* const* arguments;
  int policy; /* A hone_policy. */
  hone_tune_options tuning;
  /* Takes the lines that explain misses and failed searches, from any thread. By default they go to
   * standard error. It must not call the dispatcher. */
  void (*log)(void* log_data, const char* line);
  void* log_data;
} hone_dispatch_options;

/* Copies the problem, reads the cache, and compiles nothing. */
hone_status hone_dispatcher_create(const hone_problem* problem, hone_device* device,
                                   const hone_dispatch_options* options,
                                   hone_dispatcher** dispatcher);

/* Enqueues on a cl_command_queue or a CUstream, or records into a VkCommandBuffer. Barriers before
 * and after are the caller's to add, as for a single kernel. */
hone_status hone_launch(hone_dispatcher* dispatcher, void* stream, const int64_t* shape,
                        size_t shape_count, const hone_argument* arguments, size_t argument_count);
/* Runs on the device's own queue, and returns when the work has ended. */
hone_status hone_launch_blocking(hone_dispatcher* dispatcher, const int64_t* shape,
                                 size_t shape_count, const hone_argument* arguments,
                                 size_t argument_count);

/* Does all that a first launch at this shape would, but launches nothing. `config` may be NULL. */
hone_status hone_dispatcher_prepare(hone_dispatcher* dispatcher, const int64_t* shape,
                                    size_t shape_count, hone_config** config);
/* Returns when no search is left in the background. */
hone_status hone_dispatcher_wait(hone_dispatcher* dispatcher);
/* Frees what hone keeps for a stream whose work has ended, and will not be submitted again. */
hone_status hone_dispatcher_release_stream(hone_dispatcher* dispatcher, void* stream);
/* Frees all kernels, which later launches make again. No other call may be under way, and the work
 * that was launched must have ended and not be submitted again. */
hone_status hone_dispatcher_release_kernels(hone_dispatcher* dispatcher);
/* The work that it launched must have ended. */
void hone_dispatcher_free(hone_dispatcher* dispatcher);

#ifdef __cplusplus
}
#endif

/* NOLINTEND */

#endif /* HONE_HONE_H_ */
