/* Opening a build's folder, and showing the store all the inputs that it must not replace. No output changes. */
#ifndef TP_COMMANDS_BUILD_FOLDER_H
#define TP_COMMANDS_BUILD_FOLDER_H

#include "commands/request.h"

/* Refuses manifests whose copies could not keep their names. It comes before they are read. */
tp_status tp_folder_check_names(const tp_request *request, const tp_scheme *scheme, tp_error *err);

/* Once the manifests are read: creates the folder, locks it and reads its ledger. */
tp_status tp_folder_open(const tp_request *request, const tp_corpus *corpus, tp_error *err);

/* Once the ids are given: the recordings, and foreign files under the utterances' names. */
tp_status tp_folder_protect_audio(const tp_corpus *corpus, tp_error *err);

#endif
