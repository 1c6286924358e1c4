#include "algorithms/sgd/sgd_trainer.hpp"

namespace rosenblatt {

template std::unique_ptr<Trainer> make_trainer<CsrView<double, std::int32_t>>(
    const SgdTask<double>&);
template std::unique_ptr<Trainer> make_trainer<CsrView<double, std::int64_t>>(
    const SgdTask<double>&);
template std::unique_ptr<Trainer> make_trainer<CsrView<float, std::int32_t>>(const SgdTask<float>&);
template std::unique_ptr<Trainer> make_trainer<CsrView<float, std::int64_t>>(const SgdTask<float>&);

}  // namespace rosenblatt
