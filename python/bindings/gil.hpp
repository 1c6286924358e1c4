// Scopes that release and acquire the GIL. While the interpreter exits, Python before 3.14 ends a
// daemon thread that asks for the GIL by unwinding its stack, which aborts the process in a
// destructor. These block the thread instead, as later versions do.
#pragma once

#include <Python.h>
#include <cxxabi.h>
#include <unistd.h>

namespace rosenblatt::python {

void acquire_gil_or_block(auto acquire) {
  const auto block = [] {
    while (true) pause();
  };
  try {
    if (Py_IsInitialized() == 0) block();
    acquire();
  } catch (const abi::__forced_unwind&) {
    block();
  }
}

class GilRelease {
 public:
  GilRelease() = default;
  GilRelease(const GilRelease&) = delete;
  GilRelease& operator=(const GilRelease&) = delete;
  ~GilRelease() {
    acquire_gil_or_block([this] { PyEval_RestoreThread(state_); });
  }

 private:
  PyThreadState* state_ = PyEval_SaveThread();
};

class GilAcquire {
 public:
  GilAcquire() {
    acquire_gil_or_block([this] { state_ = PyGILState_Ensure(); });
  }
  GilAcquire(const GilAcquire&) = delete;
  GilAcquire& operator=(const GilAcquire&) = delete;
  ~GilAcquire() { PyGILState_Release(state_); }

 private:
  PyGILState_STATE state_{};
};

}  // namespace rosenblatt::python
