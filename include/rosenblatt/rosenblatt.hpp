#pragma once

#include "rosenblatt/error.hpp"
#include "rosenblatt/metrics.hpp"
#include "rosenblatt/model_file.hpp"
#include "rosenblatt/predict.hpp"
#include "rosenblatt/probability.hpp"
#include "rosenblatt/read.hpp"
#include "rosenblatt/resample.hpp"
#include "rosenblatt/stream.hpp"
#include "rosenblatt/train.hpp"
#include "rosenblatt/validation.hpp"
#include "rosenblatt/workflow.hpp"
