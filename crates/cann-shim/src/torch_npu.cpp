// Intercepts torch_npu's warnings and failed checks, for torch_npu.rs.
//
// libtorch_npu.so reaches c10 through its own table of imports. Four entries of that table are
// pointed at the functions below, which go on to c10. No other library is affected.

#include <dlfcn.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>
#include <cstring>
#include <string>

struct Listener {
  void (*warned)(const char* text);
  // Gives the text to raise.
  const char* (*failed)(const char* text);
};

namespace {

// These are passed as c10's `warning_variant_t` and `SourceLocation`.
struct WarningKind {
  char storage, index;
};

struct SourceLocation {
  const char *function, *file;
  uint32_t line;
};

struct Library {
  uintptr_t base;
  const Elf64_Phdr* segments;
  size_t count;
};

struct Range {
  uintptr_t start, end;
};

Listener listener;

// torch_npu prints its warnings itself, or not at all, so they are intercepted as they are made.
struct {
  void (*make_warning)(void* warning, WarningKind, SourceLocation, const char* text, bool verbatim);
  // A string that is passed by value travels as a reference to a copy.
  void (*make_warning_of_string)(void* warning, WarningKind, const SourceLocation&, std::string& text, bool verbatim);
  void (*fail)(const char* function, const char* file, uint32_t line, const char* text);
} c10;

const char WARNING[] =
    "_ZN3c107WarningC1ESt7variantIJNS0_11UserWarningENS0_18DeprecationWarningEEENS_14SourceLocationEPKcb";
const char WARNING_OF_STRING[] =
    "_ZN3c107WarningC1ESt7variantIJNS0_11UserWarningENS0_18DeprecationWarningEEERKNS_14SourceLocationE"
    "NSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEEb";
const char FAIL[] = "_ZN3c106detail14torchCheckFailEPKcS2_jS2_";
const char FAIL_WITH_STRING[] =
    "_ZN3c106detail14torchCheckFailEPKcS2_jRKNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE";

void make_warning(void* warning, WarningKind kind, SourceLocation location, const char* text, bool verbatim) {
  listener.warned(text);
  c10.make_warning(warning, kind, location, text, verbatim);
}

void make_warning_of_string(void* warning, WarningKind kind, const SourceLocation& location, std::string& text, bool verbatim) {
  listener.warned(text.c_str());
  c10.make_warning_of_string(warning, kind, location, text, verbatim);
}

void fail(const char* function, const char* file, uint32_t line, const char* text) {
  c10.fail(function, file, line, listener.failed(text));
}

void fail_with_string(const char* function, const char* file, uint32_t line, const std::string& text) {
  fail(function, file, line, text.c_str());
}

template <typename Function>
bool find(void* library, const char* name, Function& function) {
  function = reinterpret_cast<Function>(dlsym(library, name));
  return function != nullptr;
}

// It may be in the middle of loading, and `dlopen` would start it before its turn.
int find_torch_npu(dl_phdr_info* library, size_t, void* found) {
  const char* slash = std::strrchr(library->dlpi_name, '/');
  if (!slash || std::strcmp(slash, "/libtorch_npu.so") != 0) return false;
  *static_cast<Library*>(found) = {library->dlpi_addr, library->dlpi_phdr, library->dlpi_phnum};
  return true;
}

Range segment(const Library& library, uint32_t type) {
  for (auto it = library.segments; it != library.segments + library.count; it++) {
    if (it->p_type == type) return {library.base + it->p_vaddr, library.base + it->p_vaddr + it->p_memsz};
  }
  return {0, 0};
}

// glibc has made the addresses among these absolute.
uintptr_t dynamic_value(const Library& library, Elf64_Sxword tag) {
  auto entry = reinterpret_cast<const Elf64_Dyn*>(segment(library, PT_DYNAMIC).start);
  while (entry->d_tag != DT_NULL && entry->d_tag != tag) entry++;
  return entry->d_tag == tag ? entry->d_un.d_val : 0;
}

bool overwrite(const Library& library, uintptr_t entry, void* function) {
  const uintptr_t size = sysconf(_SC_PAGESIZE), page = entry / size * size;
  // The loader makes these pages read-only once it has filled them.
  const Range sealed = segment(library, PT_GNU_RELRO);
  const bool is_sealed = sealed.start < page + size && page + size <= sealed.end;
  const auto protect = [=](int rights) {
    return !is_sealed || mprotect(reinterpret_cast<void*>(page), size, rights) == 0;
  };
  if (!protect(PROT_READ | PROT_WRITE)) return false;
  __atomic_store_n(reinterpret_cast<void**>(entry), function, __ATOMIC_RELEASE);
  return protect(PROT_READ);
}

template <typename Function>
bool redirect(const Library& library, const char* name, Function* function) {
  const auto imports = reinterpret_cast<const Elf64_Rela*>(dynamic_value(library, DT_JMPREL));
  const auto symbols = reinterpret_cast<const Elf64_Sym*>(dynamic_value(library, DT_SYMTAB));
  const auto names = reinterpret_cast<const char*>(dynamic_value(library, DT_STRTAB));
  const size_t count = dynamic_value(library, DT_PLTRELSZ) / sizeof(Elf64_Rela);
  for (size_t i = 0; i < count; i++) {
    if (std::strcmp(names + symbols[ELF64_R_SYM(imports[i].r_info)].st_name, name) == 0) {
      return overwrite(library, library.base + imports[i].r_offset, reinterpret_cast<void*>(function));
    }
  }
  return false;
}

}  // namespace

// Gives 0 if torch_npu is not loaded, 1 if it is now hooked, and -1 if it cannot be.
extern "C" int ascend_ops_hook_torch_npu(Listener given) noexcept {
  Library library;
  if (!dl_iterate_phdr(find_torch_npu, &library)) return 0;
  listener = given;
  void* handle = dlopen("libc10.so", RTLD_LAZY | RTLD_NOLOAD);
  const bool is_found = handle && find(handle, WARNING, c10.make_warning) &&
                        find(handle, WARNING_OF_STRING, c10.make_warning_of_string) &&
                        find(handle, FAIL, c10.fail);
  const bool is_done = is_found && redirect(library, WARNING, make_warning) &&
                       redirect(library, WARNING_OF_STRING, make_warning_of_string) &&
                       redirect(library, FAIL, fail) && redirect(library, FAIL_WITH_STRING, fail_with_string);
  return is_done ? 1 : -1;
}
