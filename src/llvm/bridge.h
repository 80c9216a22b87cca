// What the C++ files of the bridge share.
#pragma once

#include "llvm/ADT/StringRef.h"
#include "llvm/Config/llvm-config.h"

// Borrowed bytes, laid out like `Text` on the Rust side.
struct Text {
  const char *Data;
  size_t Length;

  explicit Text(llvm::StringRef S) : Data(S.data()), Length(S.size()) {}
  operator llvm::StringRef() const { return {Data, Length}; }
};

using TextSink = void (*)(void *, Text);
