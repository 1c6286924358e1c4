#include <iostream>
#include <rosenblatt/rosenblatt.hpp>

int main(int argc, char** argv) {
  if (argc != 3) return 2;  // usage: quickstart DATA MODEL
  const auto [training, test] =
      rosenblatt::train_test_split(rosenblatt::read_table(argv[1]), 0.25, 0);
  const rosenblatt::Model model = rosenblatt::fit(training);
  std::cout << "Accuracy from C++: " << rosenblatt::evaluate(model, test).accuracy << '\n';
  rosenblatt::save(model, argv[2]);
}
