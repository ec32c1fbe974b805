#pragma once

#include <filesystem>
#include <vector>

#include "runtime/triggers/network/mail/message.hpp"

namespace sluice::runtime::triggers::mail {

/// Gives each a safe name that no other has.
void name_apart(std::vector<Attachment>& attachments);

/// Puts them on disk, in a folder that is this mail's alone. What an earlier attempt has put there is kept, and not
/// written again. One whose name is held by other content gets a new name.
void store(std::vector<Attachment>& attachments, const std::filesystem::path& folder);

}  // namespace sluice::runtime::triggers::mail
