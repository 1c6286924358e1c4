#include "algorithms/sgd/sgd_trainer.hpp"

namespace rosenblatt {

template std::unique_ptr<Trainer> make_trainer<DenseView<double>>(const SgdTask<double>&);
template std::unique_ptr<Trainer> make_trainer<DenseView<float>>(const SgdTask<float>&);

}  // namespace rosenblatt
