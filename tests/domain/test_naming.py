import pytest

from foodrisk.domain.foods import FOODS
from foodrisk.domain.hazards import HAZARDS
from foodrisk.domain.naming import food_of, hazard_named, stage_named
from foodrisk.domain.stages import STAGES


def cases(lists):
    return [(name.strip(), code) for code, names in lists.items() for name in names.split("|")]


HAZARD_NAMES = {
    "Pb": """pb | LEAD | Lead (Pb) | Lead (as Pb) | 铅(以Pb计) | 铅（以 Pb 计） | 鉛 | Ｐｂ | Рb | Blei | Pb_result
        | 1.铅 | 铅 Lead""",
    "Cd": "镉(以Cd计\n) | Cadmium content | 镉含量 | Cadmium (ICP-MS) | 镉(GB 5009.15-2014)",
    "As": "As | 总砷(以As计) | Arsenic (total) | Arsenic (as As) | Total arsenic (As) | 砷",
    "iAs": """iAs | 无机砷(以As计) | Arsenic (inorganic) | Arsenic, inorganic | 砷(无机) | 砷（以无机砷计）
        | Inorganic arsenic (as As)""",
    "Hg": "总汞(以Hg计) | Total mercury | Mercury (Hg) | T-Hg",
    "Cr": "铬(以Cr计) | Chromium (total)",
    "DON": """呕吐毒素 | 脱氧雪腐镰刀菌烯醇（DON） | 脱氧雪腐镰刀菌烯醇(呕吐毒素) | Déoxynivalénol
        | 脱氧雪腐\n镰刀菌烯醇 | Vomitoxin (DON)""",
    "ZEN": "玉米赤霉烯酮 | ZEA | Zéaralénone",
    "OTA": "赭曲霉毒素 A | Ochratoxin-A | 赭曲霉毒素А",
    "AFB1": "黄曲霉毒素B₁ | 黄曲霉毒素Ｂ１ | Aflatoxin B1 (AFB1) | AFT B1 | 黄曲霉毒素 В1",
    "BaP": "苯并〔α〕芘 | 苯并[a]芘 | 苯并(а)芘 | Benzo(a)pyrene | B[a]P | 3,4-苯并芘 | 苯并【a】芘",
    "": """雪腐镰刀菌烯醇 | Nivalenol | 3-acetyl-DON | 15-乙酰基脱氧雪腐镰刀菌烯醇 | DON-3-glucoside
        | Total aflatoxins | 黄曲霉毒素总量 | Aflatoxin B1+B2+G1+G2 | Aflatoxin M1 | 黄曲霉毒素B2 | Aflatoxin
        | Methylmercury | 甲基汞(以Hg计) | 汞(以甲基汞计) | Cr(VI) | Cr6+ | 六价铬 | 玉米赤霉醇 | alpha-zearalenol
        | Ochratoxin B | Benzo[a]anthracene | Benzo[e]pyrene | Pb (soil) | Pb_DTPA | As _Tot_Aqu | Ash | Pb+Cd
        | Fumonisin B1""",
}

FOOD_NAMES = {
    "wheat_flour": """小麦粉 | 5+1馒头王小麦粉 | 雪花粉（小麦粉） | 高筋小麦粉（饺子面条粉） | 有机黑小麦粉
        | 小麦粉（特制一等） | 小麦粉 25kg | 小麦粉5kg/袋 | 金穗牌特一粉 | 麦香王（小麦粉） | 粮食及其制品-->小麦粉
        | 通用小麦粉、专用小麦粉 | 食用麸皮 | 小麦粉特制一等 | 面包用小麦粉 | WHEAT FLOUR | wheat_flour
        | Whole wheat flour | Wheat flour, white | Wheat flour type 550 | Flour, wheat | Plain flour
        | Wheat flour for noodles | Strong white bread flour | Weizenmehl Type 405 | Farine de blé T55
        | Wheat (flour) | 小麦粉 Wheat flour | Noodle wheat flour | Self-raising flour
        | Wheat flour (for bread and pasta)""",
    "wheat": "小麦 | 冬小麦 | Wheat | Wheat grain | Durum wheat | Common wheat grain | 小麦(原粮)",
    "maize": "玉米 | Corn | Maize grain | Yellow maize | Maïs",
    "maize_flour": "玉米粉 | 玉米面 | 玉米糁 | 细玉米面粉 | Cornmeal | Maize flour | Flour, maize | 面粉（玉米面粉）",
    "paddy": "稻谷 | 早籼稻谷 | Paddy rice | Rice, paddy",
    "brown_rice": "糙米 | 黑米 | Brown rice | Rice, brown | Rice (husked) | Long grain brown rice",
    "rice": "大米 | 五常大米 | 大米粉 | 泰国香米 | Rice | Basmati rice | Rice, polished | Rice flour | 长粒香（大米）",
    "barley": "大麦 | 青稞 | Barley grains | Pearl barley",
    "cereal_flakes": "麦片 | 即食燕麦片 | Rolled oats | Oat flakes",
    "other_grain": """小米 | 荞麦面粉 | 黑麦粉 | 高粱米 | Oats | Finger millet | Teff | Triticale | Buckwheat flour
        | Flour, rye | Roggenmehl""",
    "unlisted": """米粉 | 桂林米粉 | 馒头 | 小麦粉馒头 | 挂面（小麦粉） | 小麦淀粉 | 玉米淀粉 | 玉米油
        | 婴幼儿大米粉 | 花生米 | 虾米 | 小麦粉制品 | 小米椒 | 荞麦面 | 甜玉米 | 黄豆面粉 | 小麦胚芽
        | wheat flour tortilla | Almond flour | Rice noodles | Fried rice | Rice, cooked | Sweet corn | Corn starch
        | Wheat germ | Infant rice cereal | Bread (wheat flour) | Cake made with wheat flour | Flour, soy
        | Wheat, germ | Rice cakes | Pain de seigle | Corn flakes | Price | Flour (almond)""",
}


@pytest.mark.parametrize(("name", "code"), cases(HAZARD_NAMES))
def test_a_hazard_is_known_by_its_whole_name(name, code):
    assert hazard_named(name) == code


@pytest.mark.parametrize(("name", "code"), cases(FOOD_NAMES))
def test_the_head_noun_decides_the_food(name, code):
    assert food_of(name) == code


@pytest.mark.parametrize(
    ("name", "category", "code"),
    [
        ("麦香王", "小麦粉", "wheat_flour"),
        ("精制小麦粉", "挂面", "unlisted"),
        ("小米", "谷物加工品", "other_grain"),
        ("小麦粉", "粮食加工品", "wheat_flour"),
        ("玉米", "膨化食品", "unlisted"),
        ("Wheat flour", "Cereals and cereal-based products", "wheat_flour"),
    ],
)
def test_a_category_that_names_a_food_outranks_the_product(name, category, code):
    assert food_of(name, category) == code


def test_every_code_and_english_name_stands_for_itself():
    assert all(hazard_named(code) == code == hazard_named(hazard.name) for code, hazard in HAZARDS.items())
    assert all(food_of(code) == code == food_of(name) for code, name in FOODS.items())
    assert all(stage_named(code) == code for code in STAGES)


@pytest.mark.parametrize(
    ("name", "code"),
    cases(
        {
            "production": "生产环节 | Mill",
            "retail": "流通 | Supermarket",
            "storage": "仓储",
            "transport": "In transit",
            "": "其他",
        }
    ),
)
def test_a_stage_is_known_by_a_word_in_it(name, code):
    assert stage_named(name) == code
